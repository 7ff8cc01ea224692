"""The command line. NumPy is imported only once there is work to do."""
