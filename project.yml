title: "spacy-fastdep"
description: >-
  Converts treebanks, trains fast_dep on each, evaluates it and times it. Set a variable with
  `python -m spacy project run all . --vars.NAME VALUE`. See docs/workflows.md.

vars:
  # A treebank of the Universal Dependencies project, or a folder of its .conllu files.
  treebank: "UD_English-EWT"
  release: "r2.16"
  # A spaCy language code; "auto" takes it from the treebank's file names.
  lang: "auto"
  ud_url: "https://github.com/UniversalDependencies"
  # Your own copies of the licensed corpora, and the labels to give them: ud or clear.
  ptb: ""
  ptb_scheme: "ud"
  ontonotes: ""
  ontonotes_scheme: "clear"
  ontonotes_ids_url: "https://github.com/ontonotes/conll-formatted-ontonotes-5.0/archive/bbd380ddab8835ece89986d9288947e1fb97bee3.tar.gz"
  # 1: list and leave out damaged sentences, and carry on.
  skip_bad: 0
  # The name of a file in configs/, whose steps are then scaled to the treebank; or a path.
  config: "fast"
  max_steps: 0
  batch_size: 256
  # The GPU to train, label and benchmark on, or -1 for the CPU.
  gpu_id: -1
  # For `reproduce`: ud, ptb or ontonotes; the steps for each variant; a pipeline with word
  # vectors; and how many variants to train at once.
  corpus: "ud"
  reproduce_steps: 2000
  vectors: ""
  jobs: 2
  # For `distill`: a pipeline, or a config and its steps to train one with, or neither for the common
  # teacher; a file or folder of plain text; model-labelled CoNLL-U; whether to learn from the
  # treebank too; and a name in training/.
  teacher: ""
  teacher_config: ""
  teacher_steps: 0
  text: ""
  silver: ""
  with_gold: 1
  student: "student"
  max_words: 0
  int8: 0
  # For `language`, beside those: a name such as fr_news, or "" for one from the treebank.
  name: ""
  # For `bundle`: a name in training/, the name in the package, and the bits of its word tables.
  bundled_from: ""
  bundled_name: ""
  bundled_bits: 8

directories: ["assets", "corpus", "training", "metrics", "packages"]

workflows:
  all: [check-paths, ud-convert, ud-train, ud-evaluate, ud-benchmark, ptb-if-set, ontonotes-if-set]
  ud: [ud-convert, ud-train, ud-evaluate, ud-benchmark]
  ptb: [ptb-convert, ptb-train, ptb-evaluate, ptb-benchmark]
  ontonotes: [ontonotes-convert, ontonotes-train, ontonotes-evaluate, ontonotes-benchmark]
  distill: [ud-convert, distill-student]
  reproduce: [reproduce-convert, reproduce-train]

commands:
  - name: ud-convert
    help: "Get the UD treebank and convert it into corpus/ud"
    script:
      - >-
        python -m workflow ud "${vars.treebank}" --release "${vars.release}"
        --url "${vars.ud_url}" --lang "${vars.lang}" --skip-bad ${vars.skip_bad}
  - name: ud-train
    help: "Train training/ud"
    script:
      - >-
        python -m workflow train ud --config "${vars.config}" --max-steps ${vars.max_steps}
        --gpu-id ${vars.gpu_id}
  - name: ud-evaluate
    help: "Score training/ud on the test set, into metrics/ud"
    script: ["python -m workflow evaluate ud"]
  - name: ud-benchmark
    help: "Time training/ud with spacy benchmark speed"
    script:
      - "python -m workflow benchmark ud --batch-size ${vars.batch_size} --gpu-id ${vars.gpu_id}"

  - name: ptb-convert
    help: "Convert the Penn Treebank into corpus/ptb"
    script:
      - >-
        python -m workflow convert ptb "${vars.ptb}" --scheme "${vars.ptb_scheme}"
        --skip-bad ${vars.skip_bad}
  - name: ptb-train
    help: "Train training/ptb"
    script:
      - >-
        python -m workflow train ptb --config "${vars.config}" --max-steps ${vars.max_steps}
        --gpu-id ${vars.gpu_id}
  - name: ptb-evaluate
    help: "Score training/ptb on the test set, into metrics/ptb"
    script: ["python -m workflow evaluate ptb"]
  - name: ptb-benchmark
    help: "Time training/ptb with spacy benchmark speed"
    script:
      - "python -m workflow benchmark ptb --batch-size ${vars.batch_size} --gpu-id ${vars.gpu_id}"

  - name: ontonotes-convert
    help: "Convert OntoNotes 5 into corpus/ontonotes"
    script:
      - >-
        python -m workflow convert ontonotes "${vars.ontonotes}" --scheme "${vars.ontonotes_scheme}"
        --skip-bad ${vars.skip_bad} --url "${vars.ontonotes_ids_url}"
  - name: ontonotes-train
    help: "Train training/ontonotes"
    script:
      - >-
        python -m workflow train ontonotes --config "${vars.config}" --max-steps ${vars.max_steps}
        --gpu-id ${vars.gpu_id}
  - name: ontonotes-evaluate
    help: "Score training/ontonotes on the test set, into metrics/ontonotes"
    script: ["python -m workflow evaluate ontonotes"]
  - name: ontonotes-benchmark
    help: "Time training/ontonotes with spacy benchmark speed"
    script:
      - "python -m workflow benchmark ontonotes --batch-size ${vars.batch_size} --gpu-id ${vars.gpu_id}"

  - name: check-paths
    help: "Stop at a wrong PTB or OntoNotes path before anything is trained"
    script:
      - 'python -m workflow check-path ptb "${vars.ptb}" --skip-bad ${vars.skip_bad}'
      - >-
        python -m workflow check-path ontonotes "${vars.ontonotes}"
        --url "${vars.ontonotes_ids_url}" --skip-bad ${vars.skip_bad}
  - name: ptb-if-set
    help: "The ptb workflow, if its path is set"
    script:
      - >-
        python -m workflow if-set ptb "${vars.ptb}" --scheme "${vars.ptb_scheme}"
        --skip-bad ${vars.skip_bad}
        --config "${vars.config}" --max-steps ${vars.max_steps} --batch-size ${vars.batch_size}
        --gpu-id ${vars.gpu_id}
  - name: ontonotes-if-set
    help: "The ontonotes workflow, if its path is set"
    script:
      - >-
        python -m workflow if-set ontonotes "${vars.ontonotes}" --scheme "${vars.ontonotes_scheme}"
        --skip-bad ${vars.skip_bad} --url "${vars.ontonotes_ids_url}"
        --config "${vars.config}" --max-steps ${vars.max_steps} --batch-size ${vars.batch_size}
        --gpu-id ${vars.gpu_id}

  - name: distill-student
    help: "Label the text, train a student on it, and score that on the treebank's test set"
    script:
      - >-
        python -m workflow distill "${vars.text}" --silver "${vars.silver}"
        --teacher "${vars.teacher}" --teacher-config "${vars.teacher_config}"
        --teacher-steps ${vars.teacher_steps} --student "${vars.student}"
        --with-gold ${vars.with_gold} --config "${vars.config}" --max-steps ${vars.max_steps}
        --max-words ${vars.max_words} --int8 ${vars.int8} --gpu-id ${vars.gpu_id}

  - name: language
    help: "From a treebank and plain text to a distilled model, its scores and its wheel"
    script:
      - >-
        python -m workflow language "${vars.treebank}" "${vars.text}" --release "${vars.release}"
        --url "${vars.ud_url}" --name "${vars.name}" --lang "${vars.lang}"
        --skip-bad ${vars.skip_bad} --teacher "${vars.teacher}"
        --teacher-config "${vars.teacher_config}" --teacher-steps ${vars.teacher_steps}
        --config "${vars.config}" --max-steps ${vars.max_steps} --max-words ${vars.max_words}
        --int8 ${vars.int8} --gpu-id ${vars.gpu_id}

  - name: reproduce-convert
    help: "Convert the corpus that the variable `corpus` names"
    script:
      - >-
        python -m workflow convert-one "${vars.corpus}" --skip-bad ${vars.skip_bad}
        --treebank "${vars.treebank}" --release "${vars.release}" --ud-url "${vars.ud_url}"
        --lang "${vars.lang}" --ptb "${vars.ptb}" --ptb-scheme "${vars.ptb_scheme}"
        --ontonotes "${vars.ontonotes}" --ontonotes-scheme "${vars.ontonotes_scheme}"
        --ids-url "${vars.ontonotes_ids_url}"
  - name: reproduce-train
    help: "Train the papers' variants, and write their tables and plots to metrics/reproduction"
    script:
      - >-
        python -m workflow reproduce "${vars.corpus}" --budget ${vars.reproduce_steps}
        --vectors "${vars.vectors}" --max-steps ${vars.max_steps} --jobs ${vars.jobs}

  - name: bundle
    help: "Copy a trained parser into the package"
    script:
      - >-
        python -m workflow bundle "${vars.bundled_from}" "${vars.bundled_name}"
        --bits ${vars.bundled_bits}
  - name: common-teacher
    help: "Train the common teacher again, from the data in FASTDEP_DATA"
    script: ["python -m workflow common-teacher --gpu-id ${vars.gpu_id}"]
