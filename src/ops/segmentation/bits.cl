/* Arrays of bits in 32-bit words, the lowest bit first. */

/* All is 0 before the array. */
INLINE uint word_at(global const uint *bits, idx i)
{
    return i >= 0 ? bits[i] : 0;
}

/* For each bit of `word`, the one before it. */
INLINE uint shifted_on(uint word, uint word_before)
{
    return word << 1 | word_before >> 31;
}

/* The first bit of each run of ones. */
INLINE uint run_starts(global const uint *bits, idx i)
{
    return bits[i] & ~shifted_on(bits[i], word_at(bits, i - 1));
}

/* The number, from 1, of the last of `counted` at or below the lone bit `place`, where `before`
 * were counted in earlier words. */
INLINE uint rank_at(uint before, uint counted, uint place)
{
    return before + popcount(counted & (place | (place - 1)));
}

INLINE uint lowest_bit(uint word)
{
    return word & -word;
}
