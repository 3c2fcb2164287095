"""The scikit-learn classes: each validates, encodes, learns and keeps a theory."""
