function y = avg(n, p)
p = double(p); y = uint8((p(:,1) + p(:,2)) / 2);
end
