"""The deep rule search."""
