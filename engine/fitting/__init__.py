"""From a plan and its training rows to a Predictor. Nothing else prepares inputs and fits a candidate."""
