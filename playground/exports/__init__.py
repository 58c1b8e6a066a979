"""An exchange in forms that work outside the playground. None of them holds a credential."""
