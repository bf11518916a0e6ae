"""The two ways to set up the learner."""

from games.paper import repairs, revision
from games.paper.learner import Strategy

PAPER = Strategy(
    repairs=(
        repairs.add_links,
        repairs.item_based_to_lexical,
        repairs.lexical_to_item_based,
        repairs.substitution,
        repairs.addition,
        repairs.deletion,
        repairs.holophrase,
    )
)

# Revision removes what its memory refutes, so scores need only rank what is left.
DEFAULT = Strategy(
    repairs=(revision.revise,),
    reflect=revision.reflect,
    inhibition=0.0,
    penalty=0.1,
    open_slots=True,
    guess_links=True,
)
