"""The methods of Priebe (1996): normal mixtures, and the distances between densities."""
