"""The data, the loop, and a folder for each file of weights. Nothing else in the package imports them."""
