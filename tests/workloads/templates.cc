// A function that spends its time in inlined templates, and in those that it calls.
#include <algorithm>
#include <cstdio>
#include <map>
#include <string>
#include <vector>

namespace ns {
template <class T> __attribute__((noinline)) T run(std::vector<T> &values)
{
	std::map<std::string, T> counts;
	T state = 1;

	for (auto &value : values)
		value = state = state * 6364136223846793005UL + 1;
	std::sort(values.begin(), values.end()); // SORT
	for (size_t i = 0; i < values.size(); i += 8)
		counts[std::to_string(values[i] % 1000)]++;
	return counts.size();
}
}

int main()
{
	std::vector<unsigned long> values(1500000);

	std::printf("%lu\n", ns::run(values));
}
