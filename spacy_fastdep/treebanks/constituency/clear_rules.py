"""ClearNLP dependencies (Choi and Palmer 2012), as spaCy's English pipelines label them.

Prepositions and copulas are heads. `patterns.py` explains the notation.
"""

from .compounds import label_compounds
from .patterns import HeadTable, LabelTable, Pattern
from .regrouping import group_modifiers
from .scheme import Scheme

HEADS = """
# phrase        heads, the best first
S|SQ|SINV       <VP <VB*|MD <+PRD >S|SQ|SINV|SBARQ!ADVERBIAL!SBJ >S|SQ|SINV|FRAG <ADJP >NP!SBJ <!SBJ
VP              <VP+clause!AFTER_COMMA!AFTER_COLON <VB* <MD <VP <TO <+PRD <JJ*|NN* <ADJP <NP
SBAR|SBARQ      <S|SQ|SINV <SBAR|SBARQ <FRAG|VP >!WH
NP|NX|NML|WHNP  >NN*,NML!ADVERBIAL!SET_OFF >NX >PRP >FW
                <NP|WHNP!ADVERBIAL!possessive >CD <NP >QP|JJ*|VB*
                <+NOM >ADJP|WHADJP <S|SBAR >DT|WDT|WP
PP|WHPP         <IN|TO|RP <VBG|VBN <PP <NN* <JJ* <RB* <NP|NML
ADJP|WHADJP     >JJ*|VB* <ADJP >NN*|NML >IN >RB*|ADVP >CD|QP >FW|NP
ADVP|WHADVP     >VB* >RP >RB*|JJ* <ADJP <ADVP >QP >IN >NN* >CD >FW >NP
QP              >CD >NN* >JJ >DT|PDT >RB >QP >*
CONJP           <CC <VB* <NN* <TO|IN
PRN             >VP >NP >S|SBARQ|SINV|SQ >SBAR
FRAG|TOP|X      >VP >VB* >+PRD >S|SQ|SINV|SBARQ >NN*|NP >PP >SBAR >JJ*|ADJP >RB|ADVP >INTJ
RRC             <VP <+PRD <NP <ADJP <PP
NAC             >NN* <NP >S|SINV >!punct
INTJ            <VB* <NN* <UH
CIT|CAPTION     <NNP* <NN* <NP <CD
*               <VP <S <NP
"""

LABELS = """
# label     dependent                       phrase                  side  head
punct       +punct,SYM
dep         EDITED
meta        META|CIT|LST|CAPTION|EMBED
parataxis   PRN
intj        INTJ|UH
preconj     CC+correlative,DT+correlative   +coordinated
preconj     CC+correlative                  *                       <
preconj     CONJP+negation                  *                       <
cc          CC|CONJP

# Subjects
csubjpass   S|SBAR|SQ|SBARQ+SBJ             +passive
csubjpass   S|SBAR|SQ|SBARQ+SBJ             *                       *     +passive
csubj       S|SBAR|SQ|SBARQ+SBJ
expl        +SBJ                            +existential
nsubjpass   +SBJ                            +passive
nsubjpass   +SBJ                            *                       *     +passive
nsubj       +SBJ

# Function words
auxpass     +PASSIVE_AUXILIARY
aux         +AUXILIARY,MD|TO                VP|S|SQ|SINV
aux         VB*                             VP|SQ|SINV              <     VP
mark        IN|DT|TO                        SBAR
neg         RB|ADVP+negation
prt         PRT|RP
case        POS

# Prepositional phrases
agent       PP+LGS
dative      +DTV,+INDIRECT,PP+BNF
pobj        NP|NML|NX|WHNP|NN*|CD|PRP|QP    PP|WHPP                 >
pobj        +WH                             PP|WHPP
amod        ADJP|JJ*                        PP|WHPP
pcomp       S|SBAR|SQ|SBARQ|FRAG|IN|TO!ADVERBIAL  PP|WHPP           >
pcomp       ADVP|RB                         PP|WHPP                 >     IN|TO
prep        PP|WHPP

# Inside noun phrases
poss        PRP$|WP$,+possessive            NP|NML|NX|WHNP          <
amod        JJ*                             QP
advmod      RB*|ADVP                        QP
quantmod    *                               QP
predet      PDT
det         DT|WDT|WP                       NP|NML|NX|WHNP|NAC|ADJP
nummod      CD|QP,NML+number                NP|NML|NX|WHNP|NAC|CIT|CAPTION
relcl       SBAR+wh!ADVERBIAL,RRC           NP|NML|NX|WHNP
relcl       SBAR!that!subordinated!ADVERBIAL  NP|NML|NX|WHNP        >     NP
advcl       SBAR+subordinated,SBAR+ADVERBIAL  NP|NML|NX|WHNP
appos       S+TTL                           NP|NML|NX               >
acl         VP|S|SBAR,UCP+clause            NP|NML|NX|WHNP          >
npadvmod    NP|NML|UCP+ADVERBIAL
appos       NP|NML|NX                       NP|NML|NX               >
amod        JJ*|ADJP|WHADJP|VBN|VBG,UCP+adjective  NP|NML|NX|WHNP|NAC|CIT
advmod      RB*|ADVP|WRB|WHADVP
nmod        *                               NP|NML|NX|WHNP|NAC|CIT|CAPTION

# Complements of verbs and adjectives
oprd        S+SMALL!subject!ADVERBIAL       VP
acomp       ADJP|JJ*,UCP+PRD+adjective      VP|SQ|SINV|S            *     +verb
oprd        NP+PRD                          VP                      *     +naming
attr        NP|NML|UCP+PRD
npadvmod    NP+AFTER_COMMA                  VP|S|SQ|SINV
dobj        NP|NML|NX                       VP|SQ|SINV
advcl       S|SBAR|SINV|SQ+ADVERBIAL,SBAR+subordinated,SBAR+when
ccomp       +QUOTED,+SEZ,+TPC+clause
advcl       S!finite                        S|SQ|SINV               <     VP
advcl       SBAR                            S|SQ|SINV               <
advcl       S!finite+AFTER_COMMA            VP
xcomp       S|VP!finite!subject             VP|ADJP|ADVP
ccomp       S|SBAR|SQ|SINV|SBARQ            VP|ADJP|S|SQ|SINV|PRN
advcl       S|SBAR                          ADVP|PP

# Modifiers of anything else
advmod      NN                              ADVP                    <     IN
npadvmod    NP|NML|NN*|QP|CD                ADJP|ADVP|PP|S|SBAR|WHADJP|WHADVP
amod        JJ*|ADJP|VBN
nmod        $
advmod      FW|IN                           ADJP|ADVP|S
"""

CLEAR = Scheme(
    HeadTable(HEADS),
    LabelTable(LABELS),
    other_coordinators=Pattern("CC"),
    chains_conjuncts=True,
    regroup=(group_modifiers,),
    adjust=(label_compounds,),
)
