"""Operations on the user's source at the positions of its syntax tree, and the patch they make."""
