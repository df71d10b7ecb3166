function y = luma(n, p)
p = double(p); y = uint8(0.299*p(:,1) + 0.587*p(:,2) + 0.114*p(:,3));
end
