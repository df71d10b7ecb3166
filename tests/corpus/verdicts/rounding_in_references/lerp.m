function y = lerp(n, s)
n = double(n); f = max(((0:n-1)' + 0.5) * 1000 / n - 0.5, 0); a = floor(f); b = min(a + 1, 999); s = s(:); y = s(a+1) + (f - a) .* (s(b+1) - s(a+1));
end
