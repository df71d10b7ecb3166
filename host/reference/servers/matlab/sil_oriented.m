function [a, b] = sil_oriented(a, b, orientation)
  % Two factors as a letter for each says: n as it is, t transposed, c conjugated too.
  turns = struct('n', @(x) x, 't', @transpose, 'c', @ctranspose);
  a = turns.(lower(orientation(1)))(a);
  b = turns.(lower(orientation(2)))(b);
end
