"""From measurements to p(z): features, the ONNX stack, and its product with other evidence."""
