"""The rows of the `default` model's feature embedding. Each constant is the first ID of its kind.

An input position is a token ID and `FEATURES_PER_POSITION` feature IDs.
"""

FEATURES_PER_POSITION = 5

LANGUAGE, SHAPE, ROLE, BEFORE, AFTER = 1, 8, 56, 568, 696

NO_FEATURE = 1536
"""A format-1 model has no rows from here on."""

SEGMENT, SIMILARITY, NEIGHBOR_FLAGS, WORD_FLAGS, RANK = 1538, 1560, 1580, 1644, 1652
BODY_FLAGS, CALL_SITE, TASK, GROUNDING, SCOPE = 1660, 1664, 1668, 1672, 1680
FEATURE_COUNT = 1696
