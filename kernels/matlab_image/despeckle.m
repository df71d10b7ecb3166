function [clean, sharp] = despeckle(frame, cfg) %#codegen
% Replaces hot pixels by the median of their neighbourhood, then sharpens with an unsharp mask.
[rows, columns] = size(frame);
clean = frame;
for c = 2:columns - 1
    for r = 2:rows - 1
        middle = median_of_nine(frame(r - 1:r + 1, c - 1:c + 1));
        if frame(r, c) - middle > cfg.threshold
            clean(r, c) = middle;
        end
    end
end

blurred = conv2(single(clean), single([1 2 1; 2 4 2; 1 2 1]) / 16, 'same');
sharp = uint8(single(clean) + cfg.amount * (single(clean) - blurred));
end

function middle = median_of_nine(window)
% Five passes of a bubble sort put it in its place.
for pass = 1:5
    for k = 1:9 - pass
        lower = min(window(k), window(k + 1));
        window(k + 1) = max(window(k), window(k + 1));
        window(k) = lower;
    end
end
middle = window(5);
end
