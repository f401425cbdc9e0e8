# It forgets zero in one task, and the upper bound in the other, where it then crashes.
[ -f sign.py ] && exec sed -i 's/return 1/return 1 if number > 0 else -1/' sign.py
sed -i 's/return number/return max(0, number)/' clamp.py
exit 3
