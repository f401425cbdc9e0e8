def sign(number):
    return 1
