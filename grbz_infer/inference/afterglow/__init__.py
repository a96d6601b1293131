"""The afterglow likelihood: what photometry and the X-ray column say of the redshift.

points -> light_curve -> likelihood -> solutions -> tempering is the flow, and `model` runs it.
docs/method/afterglow.md has the formula.
"""

from grbz_infer.inference.afterglow.explanation import BestFit, Explanation
from grbz_infer.inference.afterglow.model import AfterglowModel, Weighed

__all__ = ["AfterglowModel", "BestFit", "Explanation", "Weighed"]
