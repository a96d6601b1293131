"""Fitted stack -> one ONNX graph and its manifest."""
