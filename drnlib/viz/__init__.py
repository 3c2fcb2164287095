"""Figures and widgets. They show what the other packages compute."""
