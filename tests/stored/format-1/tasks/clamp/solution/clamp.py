def clamp(number):
    return max(0, min(number, 10))
