"""The episode loop: the environment, episode state, actions and prompt rendering."""
