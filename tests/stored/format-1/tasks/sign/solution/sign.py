def sign(number):
    return (number > 0) - (number < 0)
