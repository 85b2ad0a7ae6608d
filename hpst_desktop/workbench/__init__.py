"""All that the window knows and does, with no Qt in it. The widgets only show this, and pass clicks on to it."""
