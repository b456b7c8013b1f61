// Stands in for the standard library under NVRTC, which has none. It defines what the kernels and
// a user's world call on a GPU, and only declares what the kernels' host halves mention.
#pragma once

#define HUGE_VALF __builtin_bit_cast(float, 0x7F800000)
#define INFINITY HUGE_VALF
#define NAN __builtin_bit_cast(float, 0x7FC00000)
#define M_PI 3.14159265358979323846
#define M_E 2.71828182845904523536

using int8_t = signed char;
using uint8_t = unsigned char;
using int16_t = short;
using uint16_t = unsigned short;
using int32_t = int;
using uint32_t = unsigned;
using int64_t = long;
using uint64_t = unsigned long;

// clang-format off
namespace std {

using ::int8_t, ::uint8_t, ::int16_t, ::uint16_t, ::int32_t, ::uint32_t, ::int64_t, ::uint64_t;
using ::size_t, ::ptrdiff_t, ::memcpy, ::memset, ::printf;
using ::abs, ::fabs, ::fmin, ::fmax, ::fmod, ::remainder, ::fma, ::copysign, ::signbit;
using ::floor, ::ceil, ::round, ::lround, ::trunc, ::rint, ::isfinite, ::isinf, ::isnan;
using ::sqrt, ::cbrt, ::hypot, ::pow, ::exp, ::exp2, ::expm1, ::log, ::log2, ::log10, ::log1p;
using ::sin, ::cos, ::tan, ::asin, ::acos, ::atan, ::atan2, ::sinh, ::cosh, ::tanh;
using ::erf, ::erfc, ::lgamma, ::tgamma;
enum class byte : unsigned char {};

template <class A, class B> constexpr bool is_same_v = false;
template <class A> constexpr bool is_same_v<A, A> = true;
template <class Base, class T> constexpr bool is_base_of_v = __is_base_of(Base, T);
template <class T> constexpr bool is_trivially_copyable_v = __is_trivially_copyable(T);
template <class T> constexpr size_t extent_v = 0;
template <class T, size_t N> constexpr size_t extent_v<T[N]> = N;
template <bool, class A, class B> struct conditional { using type = A; };
template <class A, class B> struct conditional<false, A, B> { using type = B; };
template <bool C, class A, class B> using conditional_t = typename conditional<C, A, B>::type;

// As in the standard, whole numbers and mixed types count as doubles.
#define TACIT_OF_ONE(name) template <class T> requires(T(1) / 2 == 0) double name(T x) { return ::name(double(x)); }
#define TACIT_OF_TWO(name) template <class A, class B> double name(A a, B b) { return ::name(double(a), double(b)); }
TACIT_OF_ONE(sqrt) TACIT_OF_ONE(exp) TACIT_OF_ONE(log) TACIT_OF_ONE(sin) TACIT_OF_ONE(cos) TACIT_OF_ONE(fabs)
TACIT_OF_TWO(pow) TACIT_OF_TWO(atan2) TACIT_OF_TWO(hypot) TACIT_OF_TWO(fmod) TACIT_OF_TWO(remainder)
TACIT_OF_TWO(fmin) TACIT_OF_TWO(fmax) TACIT_OF_TWO(copysign)

template <class A, class B> struct pair { A first; B second; };
template <class A, class B> pair(A, B) -> pair<A, B>;
template <class T> constexpr T min(T a, T b) { return b < a ? b : a; }
template <class T> constexpr T max(T a, T b) { return a < b ? b : a; }
template <class T> constexpr T clamp(T value, T low, T high) { return min(max(value, low), high); }
template <class T> constexpr T lerp(T a, T b, T share) { return a + share * (b - a); }
template <class T> constexpr void swap(T& a, T& b) { const T kept = a; a = b; b = kept; }
template <class Place, class T> constexpr T accumulate(Place first, Place end, T sum) {
  for (; first != end; ++first) sum = sum + *first;
  return sum;
}
template <class Place, class Test> constexpr bool all_of(Place first, Place end, Test test) {
  while (first != end && test(*first)) ++first;
  return first == end;
}

template <class T, size_t N>
struct array {
  T items[N];
  constexpr T& operator[](size_t i) { return items[i]; }
  constexpr const T& operator[](size_t i) const { return items[i]; }
  constexpr T* begin() { return items; }
  constexpr const T* begin() const { return items; }
  constexpr T* end() { return items + N; }
  constexpr const T* end() const { return items + N; }
  constexpr size_t size() const { return N; }
  constexpr void fill(const T& value) { for (T& item : items) item = value; }
};

namespace numbers {
template <class T> constexpr T pi_v = M_PI;
constexpr double pi = M_PI, e = M_E;
}  // namespace numbers

template <class T>
struct span {
  span();
  template <class Values> span(const Values&);
  T* begin() const;
  T* end() const;
};
template <class T>
struct vector : span<T> {
  vector();
  explicit vector(size_t);
  T& operator[](size_t) const;
  T& back() const;
  void push_back(T);
  void resize(size_t, T = {});
};
template <class T> span(vector<T>) -> span<T>;
class string_view;
template <class T> T&& move(T&);
template <class T> span<const byte> as_bytes(T);
template <class T> span<byte> as_writable_bytes(T);

}  // namespace std
// clang-format on
