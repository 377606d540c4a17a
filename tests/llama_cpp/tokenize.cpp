// Prints llama.cpp's ids for standard input: tokenize FILE SPECIAL BOS_EOS, with 0 or 1 for each switch.
#include <iostream>
#include <iterator>

#include "llama-model-loader.h"
#include "llama-vocab.h"

int main(int, char ** arguments) {
    std::vector<std::string> splits;
    llama_model_loader loader(nullptr, nullptr, nullptr, arguments[1], splits, nullptr,
                              LLAMA_LOAD_MODE_NONE, false, true, false, nullptr, nullptr);
    llama_vocab vocabulary;
    vocabulary.load(loader, LLM_KV(loader.get_arch()));
    std::string text(std::istreambuf_iterator<char>(std::cin), {});
    for (llama_token id : vocabulary.tokenize(text, *arguments[3] == '1', *arguments[2] == '1')) {
        std::cout << id << ' ';
    }
}
