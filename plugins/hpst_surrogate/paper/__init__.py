"""`edgeconv`: the network of the HPST paper."""
