"""A made-up PropBank corpus. A word is FORM/UPOS/HEAD/RELATION/ROLESET, and then its roles."""

from random import Random

CLAUSES = [
    "{a}/PROPN/2/nsubj/_/ARG0 {give}/VERB/0/root/{give}.01/V {p}/PRON/2/iobj/_/ARG2"
    " the/DET/5/det {x}/NOUN/2/obj/_/ARG1",
    "{a}/PROPN/2/nsubj/_/ARG0 {give}/VERB/0/root/{give}.01/V {b}/PROPN/2/iobj/_/ARG2"
    " the/DET/5/det {x}/NOUN/2/obj/_/ARG1",
    "{a}/PROPN/2/nsubj/_/ARG0 {give}/VERB/0/root/{give}.01/V {x}/NOUN/2/obj/_/ARG1"
    " to/ADP/5/case {b}/PROPN/2/obl/_/ARG2",
    "{a}/PROPN/2/nsubj/_/ARG0 break/VERB/0/root/break.01/V {x}/NOUN/2/obj/_/ARG1"
    " in/ADP/5/case winter/NOUN/2/obl/_/ARGM-TMP",
    "{x}/NOUN/2/nsubj/_/ARG1 break/VERB/0/root/break.01/V in/ADP/4/case town/NOUN/2/obl/_/ARGM-LOC",
    "{a}/PROPN/2/nsubj/_/ARG0 give/VERB/0/root/give_up.07/V up/ADP/2/compound:prt/_/C-V",
    "{a}/PROPN/2/nsubj/_/ARG0/ARG0 want/VERB/0/root/want.01/V/_ to/PART/4/mark"
    " sing/VERB/2/xcomp/sing.01/ARG1/V",
    "{x}/NOUN/3/nsubj/_/ARG1 be/AUX/3/cop/be.01/V red/ADJ/0/root/_/ARG2 ./PUNCT/3/punct",
]
WORDS = {
    "a": ["Ann", "Bo", "Cy"],
    "b": ["Di", "Ed"],
    "p": ["her", "him"],
    "x": ["cup", "pen", "box"],
    "give": ["give", "send"],
}


def sentence(text, name="s", english=True):
    """In the columns of Universal PropBank's English files, or in those of its others."""
    words = [word.split("/") for word in text.split()]
    width = max(map(len, words))
    lines = [f"# sent_id = {name}"]
    for number, word in enumerate(words, 1):
        form, upos, head, relation, *rest = word + ["_"] * (max(width, 5) - len(word))
        own = ["_", "_", *rest] if english else ["_" if rest[0] == "_" else "Y", *rest]
        lines.append("\t".join([str(number), form, form, upos, "_", "_", head, relation, *own]))
    return "\n".join(lines) + "\n\n"


def corpus(size, seed=0, english=True):
    random = Random(seed)
    fills = [{key: random.choice(words) for key, words in WORDS.items()} for _ in range(size)]
    return "".join(
        sentence(CLAUSES[i % len(CLAUSES)].format(**fill), f"s{i + 1}", english)
        for i, fill in enumerate(fills)
    )
