"""Random Egg-Eater.

Every Egg-Eater program that ends has one defined result, but a careless one ends at once with an
error. So expressions are written to a type, and an error is made only on purpose.
"""
