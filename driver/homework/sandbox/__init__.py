"""Running an answer where it can do no harm: a parent gives a confined child an order."""
