function m = meanm(n, x, m)
m = m + sum(x) / double(n);
end
