"""The donor and recipient frames: tax units with the predictors that match them."""
