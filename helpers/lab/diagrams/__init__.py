"""Pictures that explain a structure, most of them drawn from the data that a lesson has stored."""
