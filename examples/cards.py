"""A world for `--world`: a hand of playing cards. Its tutor is cards.cxn."""

from random import Random

from games import World
from irl import Ontology, Primitive

Card = tuple[int, str]
Cards = tuple[Card, ...]
SUITS = {"hearts": "red", "diamonds": "red", "clubs": "black", "spades": "black"}

hand = Primitive("hand", cards="cards")
keep = Primitive("keep", kept="cards", source="cards", quality="quality")
pick = Primitive("pick", card="card", source="cards", end="end")
total = Primitive("total", points="number", source="cards")
worth = Primitive("worth", points="number", card="card")
suit_of = Primitive("suit-of", suit="suit", card="card")


@hand.computes("cards")
def _(scene: Cards) -> Cards:
    return scene


@keep.computes("kept")
def _(scene: Cards, source: Cards, quality: str) -> Cards:
    return tuple(
        (rank, suit)
        for rank, suit in source
        if quality in (suit, SUITS[suit], "odd" if rank % 2 else "even")
    )


@pick.computes("card")
def _(scene: Cards, source: Cards, end: str) -> Card | None:
    return (max if end == "highest" else min)(source, default=None)


@total.computes("points")
def _(scene: Cards, source: Cards) -> int:
    return sum(rank for rank, _ in source)


@worth.computes("points")
def _(scene: Cards, card: Card) -> int:
    return card[0]


@suit_of.computes("suit")
def _(scene: Cards, card: Card) -> str:
    return card[1]


def deal(random: Random) -> Cards:
    """Seven cards of different ranks."""
    return tuple((rank, random.choice(list(SUITS))) for rank in random.sample(range(1, 14), 7))


ONTOLOGY = Ontology(
    primitives=[hand, keep, pick, total, worth, suit_of],
    entities={
        "suit": SUITS,
        "colour": ["red", "black"],
        "parity": ["odd", "even"],
        "end": ["highest", "lowest"],
    },
    types={"suit": "quality", "colour": "quality", "parity": "quality"},
)
WORLD = World("cards", ONTOLOGY, answer_types=("number", "suit"), make_scene=deal)
