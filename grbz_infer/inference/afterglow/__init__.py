"""The afterglow likelihood: what photometry says of the redshift.

points -> light_curve -> likelihood -> trust is the flow, and `model` runs it.
"""

from grbz_infer.inference.afterglow.explanation import Explanation, Peak
from grbz_infer.inference.afterglow.model import AfterglowModel, Weighed

__all__ = ["AfterglowModel", "Explanation", "Peak", "Weighed"]
