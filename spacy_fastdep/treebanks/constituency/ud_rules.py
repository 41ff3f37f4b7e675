"""Universal Dependencies v2, after its guidelines for English.

Content words are heads. `patterns.py` explains the notation.
"""

from .fixed_expressions import join_fixed_expressions
from .patterns import HeadTable, LabelTable, Pattern
from .punctuation import attach_punctuation
from .regrouping import group_modifiers
from .scheme import Scheme
from .ud_clauses import dissolve_correlatives, head_free_relatives, raise_subjects
from .ud_nominals import group_hyphenated, group_names, group_numbers

HEADS = """
# phrase        heads, the best first
+GAPPED         <+SBJ <NP <+GAP
VP|SQ|SINV+copular  <+PRD <VP <VB*|MD
S|SQ|SINV       <VP <VB*|MD <+PRD <S|SQ|SINV|SBARQ!ADVERBIAL!SBJ <S|SQ|SINV|FRAG <ADJP <NP!SBJ <!SBJ
VP              <VB*!AUXILIARY <VP <VB* <MD <+PRD <JJ*|NN* <ADJP <NP <S <TO
SBAR|SBARQ      <S|SQ|SINV <SBAR|SBARQ <FRAG|VP >!WH
NML+name+hyphenated <NNP
NP|NX|NML|WHNP  >$ >NN|NNS|NNPS|NX|DATE,NNP|NAME|NML!ADVERBIAL!SET_OFF
                >PRP <NP|WHNP!ADVERBIAL!possessive <FW >CD <NP
                >QP|JJ*|VB* <+NOM >ADJP|WHADJP <S|SBAR >DT|WDT|WP
PP|WHPP         <VBN >S|SBAR|SBARQ|SQ!AFTER_COMMA!ADVERBIAL
                <NP|WHNP|NML|NX!ADVERBIAL <PP|WHPP >NP|S|SBAR >ADJP|UCP|VP|QP >ADVP >*
ADJP+hyphenated >JJ*|VB*|NN*
ADJP|WHADJP     >JJ*|VB* <ADJP >NN*|NML >$ >RB*|ADVP >CD|QP >FW|NP
ADVP|WHADVP     >RB*|JJ*|WRB <ADVP <ADJP >RP|IN >NN* >CD >FW >NP
QP              <$ >+magnitude <CD >NN* >JJ >DT|PDT >RB >*
CONJP           <CC
PRN             <VP <S|SBARQ|SINV|SQ <NP <SBAR
FRAG|TOP|X      <VP <VB* <+PRD <S|SQ|SINV|SBARQ <NN*|NP <JJ*|ADJP <PP <SBAR <RB|ADVP <INTJ
RRC             <VP <+PRD <NP <ADJP <PP
NAC             >NN* <NP >S|SINV >!punct
DATE            <CD|JJ
NAME|INTJ|UCP   <*
*               <VP <S <NP
"""

LABELS = """
# label         dependent                       phrase                  side  head
punct           +punct
reparandum      EDITED
dep             META|CIT|CAPTION
discourse       INTJ|UH|LST|LS
flat            *                               NAME
flat            NNP                             NML+name+hyphenated     >
nmod:unmarked   *                               DATE
dep             PRN+number!time!TMP
cc:preconj      CC+correlative                  *                       <
cc              CC|CONJP,SYM+slash
vocative        +VOC
orphan          +GAP                            +GAPPED

# Subjects
expl            +EXPLETIVE
csubj           +EXTRAPOSED
csubj:outer     +SBJ+clause                     *                       *     +outer
csubj:pass      +SBJ+clause                     *                       *     +passive
csubj           S|SBAR|SQ|SBARQ|VP+SBJ
nsubj:outer     +SBJ                            *                       *     +outer
nsubj:pass      +SBJ                            +passive
nsubj:pass      +SBJ                            *                       *     +passive
nsubj           +SBJ
nsubj           NP!ADVERBIAL                    VP|SQ+existential       >     +be

# Function words
cop             +COPULA
aux:pass        +PASSIVE_AUXILIARY
mark            TO                              VP|S
aux             +AUXILIARY,MD
mark            IN|DT|TO|NN|VBG                 SBAR
mark            IN|TO|VBG|VBN|RP                PP|WHPP                 *     +clause
case            IN|TO|VBG|VBN|RP|JJ|SYM         PP|WHPP
case            POS
compound:prt    PRT|RP,ADVP+particle

# Inside noun phrases
nmod:poss       PRP$|WP$,+possessive            NP|NML|NX|WHNP          <
compound        CD                              QP                      <     +magnitude
nummod          CD|QP                           QP                      *     $
nmod            CD                              QP                      >
case            TO|SYM                          QP                      >
advmod          *                               QP
det:predet      PDT
det             DT|WDT|WP                       NP|NML|NX|WHNP|NAC|ADJP|ADVP
nummod          CD|QP,NML+number                NP|NML|NX|WHNP|NAC      <
nummod          CD|QP                           *                       >     $
nmod:unmarked   CD                              *                       >     +time
appos           NNP|NAME+SET_OFF                NP|NML|NX               >
flat            CD|FW|NNP                       NP|NML|NX               >
acl:relcl       SBAR+wh,RRC                     NP|NML|NX|WHNP
acl:relcl       SBAR!that!subordinated          NP|NML|NX|WHNP          >
acl             VP|S|SBAR,UCP+clause,PP+clause,PP+verb  NP|NML|NX|WHNP  >
nmod            PP|WHPP                         NP|NML|NX|WHNP|NAC
nmod:unmarked   NP|NML+ADVERBIAL                NP|NML|NX
parataxis       PRN+clause
nmod:unmarked   PRN+TMP                         NP|NML|NX
nmod            PRN+preposition                 NP|NML|NX
appos           NP|NML|NX|PRN                   NP|NML|NX               >
nmod:desc       NNP+title                       NP|NML|NX               <     NNP|NAME
compound        ADJP+noun                       NP|NML|NX               <
amod            +proper_adjective               NP|NML|NX|NAC           <
amod            JJ*|ADJP|WHADJP|VB*|VP|AFX,UCP|NML+adjective  NP|NML|NX|WHNP|NAC
advmod          RB*|ADVP|WRB|WHADVP
compound        *                               NP|NML|NX|WHNP|NAC      <
compound        NN*|JJ|NP                       ADJP+hyphenated         <     +participle
amod            JJ*                             ADJP                    <     +noun
nummod          CD|QP                           ADJP                    <     +noun
compound        NN*                             ADJP                    <

# Dependents of predicates
advcl           PP+clause,PP+verb
obl:agent       PP+LGS
obl             PP|WHPP
parataxis       PRN
iobj            +INDIRECT,+ADDRESSEE
xcomp           ADJP|JJ*,NP|UCP+PRD             VP                      *     +verb
obl:unmarked    NP+ADVERBIAL
obj             NP|NML|NX|UCP                   VP|S|SQ|SINV            *     VB*
obj             NP|NML|NX|UCP                   VP                      >     VP
advcl           S|SBAR|SINV|SQ+ADVERBIAL,SBAR+subordinated,SBAR+when
ccomp           +QUOTED,+SEZ,+TPC+clause
advcl           S!finite,SBAR,ADJP              S|SQ|SINV               *     VP
advcl           S!finite+AFTER_COMMA            VP
xcomp           S|VP!finite                     VP|ADJP|ADVP
ccomp           S|SBAR|SQ|SINV|SBARQ            VP|ADJP
advcl           SBAR
parataxis       S|SQ|SINV|SBARQ|FRAG|VP
obl:unmarked    NP|NML|NN*|QP|CD                ADJP|ADVP|PP|S|SBAR|WHADJP|WHADVP|VP
advmod          JJ*|ADJP|IN                     ADJP|ADVP
advmod          DT|IN                           VP|S
parataxis       NP|ADJP
"""

UD = Scheme(
    HeadTable(HEADS),
    LabelTable(LABELS),
    other_coordinators=Pattern("SYM+slash"),
    chains_conjuncts=False,
    prepare=(head_free_relatives,),
    regroup=(
        raise_subjects,
        dissolve_correlatives,
        group_hyphenated,
        group_numbers,
        group_modifiers,
        group_names,
    ),
    adjust=(join_fixed_expressions, attach_punctuation),
)
