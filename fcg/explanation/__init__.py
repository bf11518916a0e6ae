"""Why there is no solution, and why a construction did not apply. The search never calls this."""

from fcg.explanation.diagnosis import Diagnosis, covered, diagnose
from fcg.explanation.misses import Attempt, Miss, closest_miss
from fcg.explanation.variants import closest_variant

__all__ = ["Attempt", "Diagnosis", "Miss", "closest_miss", "closest_variant", "covered", "diagnose"]
