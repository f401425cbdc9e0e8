def clamp(number):
    return number
