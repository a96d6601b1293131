"""The measurements behind the docs: the model card, the reproduction and the comparison."""
