"""What the temporal methods share: eligibility, static methods at each step, and results."""
