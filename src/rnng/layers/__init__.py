"""Network parts that know nothing of trees or words."""
