"""What can be done from the home screen. Each module is loaded when one of its actions is first chosen."""
