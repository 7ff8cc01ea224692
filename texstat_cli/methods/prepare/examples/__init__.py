"""Phases that no threshold can part, learnt from a few pictures that the user has labelled."""
