def folded(email: str) -> str:
    """Lower case, in ASCII alone: Unicode's rules would turn a Kelvin sign into someone's `k`."""
    return email.encode().lower().decode()
