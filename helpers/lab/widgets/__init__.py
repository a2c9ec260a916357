"""The lessons' widgets, a module per subject. Each shows a still picture where no kernel runs."""
