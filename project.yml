title: "spacy-fastdep"
description: >-
  Converts a treebank, trains fast_dep on it, evaluates it and times it. Set a variable with
  `python -m spacy project run all . --vars.NAME VALUE`.

vars:
  # A treebank of the Universal Dependencies project, or a folder of its .conllu files.
  treebank: "UD_English-EWT"
  release: "r2.16"
  # A spaCy language code; "auto" takes it from the treebank's file names.
  lang: "auto"
  ud_url: "https://github.com/UniversalDependencies"
  # Empty: configs/fast.cfg, with its number of steps scaled to the treebank.
  config: ""
  max_steps: 0
  batch_size: 256

directories: ["assets", "corpus", "training", "metrics"]

workflows:
  all: [ud-convert, ud-train, ud-evaluate, ud-benchmark]
  ud: [ud-convert, ud-train, ud-evaluate, ud-benchmark]

commands:
  - name: ud-convert
    help: "Get the UD treebank and convert it into corpus/ud"
    script:
      - >-
        python -m workflow ud "${vars.treebank}" --release "${vars.release}"
        --url "${vars.ud_url}" --lang "${vars.lang}"
  - name: ud-train
    help: "Train training/ud"
    script:
      - 'python -m workflow train ud --config "${vars.config}" --max-steps ${vars.max_steps}'
  - name: ud-evaluate
    help: "Score training/ud on the test set, into metrics/"
    script: ["python -m workflow evaluate ud"]
  - name: ud-benchmark
    help: "Time training/ud with spacy benchmark speed"
    script: ["python -m workflow benchmark ud --batch-size ${vars.batch_size}"]

  - name: bundle
    help: "Copy training/ud's parser into the package, as en_ewt_fast"
    script: ["python -m workflow bundle ud en_ewt_fast"]
