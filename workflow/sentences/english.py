"""The English words that the rules and the variants share. Abbreviations lack their last stop."""


def _words(text: str) -> list[str]:
    return text.split()


# Before a name.
TITLES = _words(
    """Adm Amb Assoc Asst Atty Brig Bro Capt Cdr Cllr Cmdr Col Cpl Det Dr Drs Fr Ft Gen Gov Hon
    Insp Lt Maj Messrs Mlle Mme Mr Mrs Ms Msgr Mt Mx Pres Prof Profs Pvt Rep Reps Rev Revd Sen
    Sens Sgt Sr St Supt"""
)
# Before a number or a label.
REFERENCES = _words(
    """App Apt Art Ch Chap Cor Def Eq Eqn Eqs Ex Ext Fig Figs No Nos Op Para Prop Pt Ref Refs Rm
    Sec Sect Ste Suppl Tab Tbl Tel Thm Vol Vols"""
)
QUANTIFIERS = _words("approx c ca est max min p pp")
MONTHS = _words("Jan Feb Mar Apr Jun Jul Aug Sep Sept Oct Nov Dec")
DAYS = _words("Mon Tue Tues Wed Thu Thur Thurs Fri Sat Sun")
# Before anything, and never last in a sentence.
LINKS = _words("cf e.g eg esp excl i.e ie incl v viz vs")
# These may end a sentence too.
NAME_ENDINGS = _words("Assn Ave Blvd Bros Co Corp Dept Esq Inc Jr Ltd Rd Sq Univ")
UNITS = _words("a.m p.m ft gal hr hrs lb lbs mi mins oz sq tbsp tsp yd yr yrs")
INITIALISMS = _words("U.S U.S U.S U.K U.N E.U D.C U.S.A L.A N.Y Ph.D B.A M.D")
OTHER_ABBREVIATIONS = _words("al dept ed eds etc govt ibid misc resp sp spp var")

SPEECH_VERBS = _words(
    """added answered asked asks barked begged bellowed breathed called cried cries demanded
    echoed enquired exclaimed gasped groaned growled grumbled hissed inquired insisted laughed
    moaned mumbled murmured muttered ordered pleaded protested queried repeated replied replies
    retorted roared said says screamed shouted shouts shrieked sighed snapped snarled sobbed
    stammered suggested thought urged wailed warned whispered wondered wonders wrote yelled
    yelped"""
)
# In capitals, these are far likelier to start a sentence than to go on with a name.
STARTERS = frozenset(
    _words(
        """A After All Also Although An And Another Any Are As At Because Before Both But By Can
        Despite Did Do Does During Each Even Every Everyone Finally For From Furthermore He Her
        Here His How However I If In Instead Is It Its Just Later Let Many Meanwhile Moreover
        Most My Neither Nobody None Not Nothing Now On Once One Only Other Our Perhaps Please She
        Since So Some Such Thank Thanks That The Their Then There Therefore These They This Those
        Though Thus To Today We What When Where Which While Who Why With Yet You Your"""
    )
)
