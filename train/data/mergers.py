"""Known mergers among the long bursts. They stay out of training, and get no p(z)."""

MERGERS = {
    "050724A": "a short spike with extended emission, in an elliptical galaxy (Berger et al. 2005)",
    "060614A": "no supernova to deep limits at z = 0.125 (Della Valle et al. 2006)",
    "170817A": "the neutron-star merger GW170817 (Abbott et al. 2017)",
    "211211A": "a kilonova (Rastinejad et al. 2022)",
    "230307A": "a kilonova (Levan et al. 2024)",
}
"""Bursts that last over 2 s but are not collapsars, with the evidence."""
