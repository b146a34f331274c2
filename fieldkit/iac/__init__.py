"""Interactive Activation and Competition: a database as a network, which recalls what a record leaves out.

After "Using the RHS Method and Neural Networks in the Study of Hydromorphological Elements of the Description of
Łódź Rivers". docs/iac.md says what is that study's and what is ours.
"""
