"""The Extreme Learning Machine: random hidden neurons, and output weights fitted in one step.

Only fitting needs scikit-learn. `network` and `model`, which apply a saved model, load NumPy alone.
"""
