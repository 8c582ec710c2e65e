"""The network and its training. Tensors in, tensors out."""
