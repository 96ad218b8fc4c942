#include "core/tfprof/words.h"

bool pt_next_word(pt_bytes *rest, const char *separators, pt_bytes *word)
{
    while (rest->size && pt_is_one_of(rest->data[0], separators))
        *rest = pt_bytes_after(*rest, 1);
    *word = (pt_bytes){rest->data, 0};
    while (word->size < rest->size && !pt_is_one_of(rest->data[word->size], separators))
        word->size++;
    *rest = pt_bytes_after(*rest, word->size);
    return word->size > 0;
}

pt_flag pt_split_flag(pt_bytes word)
{
    pt_flag flag = {.name = {"", 0}, .value = {"", 0}};
    if (!pt_bytes_starts(word, "-"))
        return flag;
    word = pt_bytes_after(word, pt_bytes_starts(word, "--") ? 2 : 1);
    flag.name = pt_bytes_before(word, '=');
    flag.has_value = flag.name.size < word.size;
    flag.value = pt_bytes_after(word, flag.name.size + flag.has_value);
    return flag;
}
