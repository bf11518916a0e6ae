"""Learning a grammar of frames from a PropBank corpus, and measuring what one finds."""

from games.frames.learner import learn, read_annotated
from games.frames.scoring import Scores, Tally

__all__ = ["Scores", "Tally", "learn", "read_annotated"]
